image:
  # No image is published. Build the Dockerfile, and push it to a registry of your own.
  repository: registry.example.com/valuesd
  # Empty means the chart's appVersion.
  tag: ""
  # As in sha256:…; it beats the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2

auth:
  # Off, anyone who reaches the Service can read all that valuesd can.
  enabled: true
  # A Secret whose key `token` holds the tokens, one a line.
  existingSecret: ""
  # Without either, Helm makes a token and keeps it across upgrades. `helm template` makes a new one each time.
  token: ""

# The keys of valuesd's config file, which are the flags of `valuesd serve --help`.
config:
  log-format: json
  # Time for the Service to stop sending requests to a pod that is ending.
  shutdown-delay: 5s

# The volume that paths and globs read, as in {configMap: {name: shop-values}}. Without one, no local file is read.
root: {}

kubernetes:
  # What configmap:// and secret:// may read, by namespace. "*" stands for every name. For example:
  #   shop: {configMaps: ["*"], secrets: [shop-db]}
  # `helmReleases: true` there lets helm:// read every release of the namespace. It adds `list` on all its Secrets.
  namespaces: {}
  # A Role in each of those namespaces that allows that, and nothing else.
  createRoles: true

serviceAccount:
  create: true
  # Empty means the release's full name, or `default` if none is created.
  name: ""
  annotations: {}

# The container's memory request is the sum of the first three, and its limit is the sum of all four.
memory:
  # --max-memory: all requests together. Beyond it, a request gets a 503.
  workMiB: 512
  # --max-cache-bytes
  cacheMiB: 64
  # The program, its connections and the allocator's slack.
  headroomMiB: 192
  # Four downloads of --max-git-bytes plus 48 MiB each, and lists of files up to cacheMiB. 0 if no source is in git.
  gitMiB: 768

resources:
  requests:
    cpu: 250m

# The disk space for git's scratch data.
scratchSize: 1Gi

listen:
  # "[::]" in an IPv6 cluster.
  host: 0.0.0.0
  port: 8080

service:
  type: ClusterIP
  port: 8080
  annotations: {}

networkPolicy:
  enabled: true
  # Who may call. The default is every pod in the release's namespace, and an empty list is nobody.
  from:
    - podSelector: {}
  # Whether sources may be on the internet.
  publicEgress: true
  # The way to the API server, if `kubernetes.namespaces` has any. Add `to` to narrow it to your cluster's.
  apiServerEgress:
    ports:
      - port: 443
      - port: 6443
  # Rules for the hosts of `config.allow-private`, and for a proxy.
  extraEgress: []

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPUUtilizationPercentage: 80

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# For the Prometheus operator. `networkPolicy.from` must admit Prometheus.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # A key of the token Secret that holds exactly one of the tokens.
  tokenKey: token

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# More than shutdown-delay, request-timeout and client-timeout together.
terminationGracePeriodSeconds: 50

# For credentials, certificate authorities and ssh keys that `config` names.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Empty spreads the replicas over nodes where it can.
topologySpreadConstraints: []
