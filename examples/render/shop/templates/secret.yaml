apiVersion: v1
kind: Secret
metadata:
  name: {{ include "shop.name" . }}
data:
  password: {{ .Values.database.password | b64enc }}
