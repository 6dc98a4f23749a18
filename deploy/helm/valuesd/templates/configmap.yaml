apiVersion: v1
kind: ConfigMap
metadata: {{- include "valuesd.metadata" . | nindent 2 }}
data:
  config.yaml: | {{- include "valuesd.config" . | nindent 4 }}
