export const EXAMPLE = {
  files: {
    "base.yaml": `replicas: 1
image:
  repository: shop/web
  tag: 1.20
resources:
  cpu: 250m
  memory: 256Mi
ingress:
  enabled: false`,
    "prod.yaml": `replicas: 3
resources:
  memory: 1Gi
ingress:
  enabled: true
  hosts: [shop.example.com]`,
  },
  flags: ["replicas=5"],
};
