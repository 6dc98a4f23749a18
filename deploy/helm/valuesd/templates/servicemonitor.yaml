{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "valuesd.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (include "valuesd.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "valuesd.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if .Values.auth.enabled }}
      authorization:
        credentials:
          name: {{ include "valuesd.tokenSecret" . }}
          key: {{ .Values.serviceMonitor.tokenKey }}
      {{- end }}
{{- end }}
