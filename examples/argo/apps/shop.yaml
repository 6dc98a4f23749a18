apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.com/shop/deploy.git
        revision: main
        files:
          - path: clusters/*.yaml
  template:
    metadata:
      name: shop-{{ .name }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop/deploy.git
        targetRevision: main
        path: charts/shop
        helm:
          ignoreMissingValueFiles: true
          valueFiles:
            - /values/shop.yaml
            - /values/shop-{{ .name }}.yaml
          values: |
            ingress:
              host: {{ .host }}
          parameters:
            - name: podLabels.application
              value: $ARGOCD_APP_NAME
      destination:
        server: "{{ .server }}"
        namespace: shop
