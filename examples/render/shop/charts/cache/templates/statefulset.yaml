apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-cache
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-cache
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-cache
    spec:
      containers:
        - name: cache
          image: {{ .Values.global.registry }}/cache:7
          args:
            - --max-bytes={{ mul .Values.megabytes 1048576 }}
