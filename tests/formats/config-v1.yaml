version: 1
listen: 127.0.0.1:8080
root: values
token-file: tokens
no-auth: false
allow-private: [10.0.0.0/8, git.internal]
only-host: "*.example.com"
ca-file: []
kube-namespace: [team]
s3-bucket: [config]
cache-ttl: 1m
log-format: json
log-level: info
shutdown-delay: 5s
client-timeout: 10s
max-connections: 100
max-request-bytes: 16MiB
max-source-bytes: 8388608
max-total-bytes: 64MiB
max-reply-bytes: 64MiB
max-index-bytes: 128MiB
max-git-bytes: 128MiB
max-sources: 1
max-fetches: 16
max-redirects: 5
max-depth: 128
max-nodes: 2000000
max-set-index: 1
max-set-depth: 2
max-template-bytes: 8MiB
max-template-steps: 10000000
max-template-memory: 256MiB
max-memory: 512MiB
max-cache-bytes: 64MiB
connect-timeout: 5s
fetch-timeout: 20s
request-timeout: 30s
credentials:
  - {url: "https://a.example.com/team/", token: s3cret}
  - {url: "https://b.example.com", header: Private-Token, token-file: secret}
  - {url: "https://c.example.com:8443", username: ci, password: s3cret}
  - {url: "https://d.example.com", username: ci, password-file: secret}
