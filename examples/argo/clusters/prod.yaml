name: prod
server: https://prod.k8s.example.com
host: shop.example.com
