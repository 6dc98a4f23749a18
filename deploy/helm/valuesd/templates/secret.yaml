{{- if and .Values.auth.token (or .Values.auth.existingSecret (not .Values.auth.enabled)) }}
{{- fail "auth.token would be ignored; it needs auth.enabled, and no auth.existingSecret" }}
{{- end }}
{{- if and .Values.auth.enabled (not .Values.auth.existingSecret) }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "valuesd.fullname" .) | dig "data" "token" "" }}
apiVersion: v1
kind: Secret
metadata: {{- include "valuesd.metadata" . | nindent 2 }}
data:
  token: {{ b64enc .Values.auth.token | default $installed | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}
