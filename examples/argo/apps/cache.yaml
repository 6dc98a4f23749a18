apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cache
spec:
  project: default
  sources:
    - repoURL: https://charts.example.com
      chart: cache
      targetRevision: 2.1.0
      helm:
        valueFiles:
          - $deploy/values/cache.yaml
        valuesObject:
          memory: 2Gi
    - repoURL: https://git.example.com/shop/deploy.git
      targetRevision: main
      ref: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
