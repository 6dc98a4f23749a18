apiVersion: v1
kind: Service
metadata:
  name: {{ include "shop.name" . }}
spec:
  ports:
    - port: {{ .Values.port }}
  selector:
    app.kubernetes.io/instance: {{ .Release.Name }}
