# valuesd beside an application, answering on the pod's loopback only. It needs Kubernetes 1.29 or later.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-files
data:
  base.yaml: |
    replicas: 1
    logLevel: debug
  prod.yaml: |
    logLevel: warn
---
apiVersion: v1
kind: Pod
metadata:
  name: shop-http
spec:
  automountServiceAccountToken: false
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  initContainers:
    - name: valuesd
      image: registry.example.com/valuesd:0.1.0
      # This makes it a sidecar: it is up before the application starts, and ends after it.
      restartPolicy: Always
      command: [valuesd]
      args: [serve, --root=/values, --max-memory=64MiB, --max-cache-bytes=16MiB, --shutdown-delay=0s]
      env:
        # A variable and not a flag, so that `valuesd health` follows it.
        - {name: VALUESD_LISTEN, value: "127.0.0.1:8099"}
      # The kubelet's own HTTP probes go to the pod's address, and cannot reach loopback.
      startupProbe:
        exec: {command: [valuesd, health]}
        periodSeconds: 1
        timeoutSeconds: 6
        failureThreshold: 30
      livenessProbe:
        exec: {command: [valuesd, health]}
        timeoutSeconds: 6
      resources:
        requests: {cpu: 10m, memory: 160Mi}
        limits: {memory: 160Mi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: values, mountPath: /values, readOnly: true}
        - {name: scratch, mountPath: /tmp}
  containers:
    - name: shop
      image: registry.example.com/shop:1.4.2
      env:
        - {name: CONFIG_URL, value: "http://127.0.0.1:8099/merge?f=base.yaml&f=prod.yaml"}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
  volumes:
    - name: values
      configMap: {name: shop-files}
    - name: scratch
      emptyDir: {sizeLimit: 512Mi}
