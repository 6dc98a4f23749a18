name: staging
server: https://staging.k8s.example.com
host: staging.shop.example.com
