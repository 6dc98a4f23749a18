apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: apps
resources:
  - shop.yaml
configMapGenerator:
  - name: shop-values
    files:
      - values.yaml
configurations:
  - references.yaml
