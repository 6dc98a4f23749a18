ingress:
  enabled: true
  hosts: [shop.example.com]
