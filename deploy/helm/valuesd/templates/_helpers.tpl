{{- define "valuesd.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-valuesd" .Release.Name) (contains "valuesd" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "valuesd.selector" -}}
app.kubernetes.io/name: valuesd
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "valuesd.labels" -}}
{{ include "valuesd.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "valuesd.metadata" -}}
name: {{ include "valuesd.fullname" . }}
namespace: {{ quote .Release.Namespace }}
labels: {{- include "valuesd.labels" . | nindent 2 }}
{{- end }}

{{- define "valuesd.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "valuesd.fullname" .) "default" .Values.serviceAccount.create) -}}
{{- end }}

{{- define "valuesd.tokenSecret" -}}
{{- .Values.auth.existingSecret | default (include "valuesd.fullname" .) -}}
{{- end }}

{{- define "valuesd.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{/* The config file. Settings that the pod's shape depends on come only from the chart's own values. */}}
{{- define "valuesd.config" -}}
{{- $owners := dict "listen" "listen" "root" "root" "token-file" "auth" "no-auth" "auth" -}}
{{- $owners = merge $owners (dict "max-memory" "memory.workMiB" "max-cache-bytes" "memory.cacheMiB" "kube-namespace" "kubernetes.namespaces") -}}
{{- range $key, $owner := $owners -}}
{{- if hasKey $.Values.config $key }}{{ fail (printf "the chart sets config.%s itself; use the value %s" $key $owner) }}{{ end -}}
{{- end -}}
{{- $config := deepCopy .Values.config -}}
{{- $_ := set $config "max-memory" (printf "%dMiB" (int .Values.memory.workMiB)) -}}
{{- $_ = set $config "max-cache-bytes" (printf "%dMiB" (int .Values.memory.cacheMiB)) -}}
{{- $_ = set $config "kube-namespace" (keys .Values.kubernetes.namespaces | sortAlpha) -}}
{{- toYaml $config -}}
{{- end }}

{{/* A limit below the service's own bound would end the pod where it should answer 503. */}}
{{- define "valuesd.resources" -}}
{{- if dig "limits" "memory" "" .Values.resources -}}
{{- fail "the memory limit is the sum of memory.workMiB, cacheMiB, headroomMiB and gitMiB; set those" -}}
{{- end -}}
{{- $own := add .Values.memory.workMiB .Values.memory.cacheMiB .Values.memory.headroomMiB -}}
{{- $requests := dict "memory" (printf "%dMi" $own) -}}
{{- $limits := dict "memory" (printf "%dMi" (add $own .Values.memory.gitMiB)) -}}
{{- toYaml (merge (deepCopy .Values.resources) (dict "requests" $requests "limits" $limits)) -}}
{{- end }}
