apiVersion: v2
name: shop
version: 1.4.0
appVersion: "2.1.0"
dependencies:
  - name: cache
    version: 0.3.0
    condition: cache.enabled
