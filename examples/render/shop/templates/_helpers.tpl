{{- define "shop.name" -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "shop.labels" -}}
{{ merge (dict "app.kubernetes.io/instance" .Release.Name) (deepCopy .Values.labels) | toYaml }}
{{- end }}

{{- define "shop.image" -}}
{{ printf "%s/%s:%s" .Values.global.registry .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
{{- end }}

{{- define "shop.settings" -}}
{{ toYaml .Values.settings }}
databaseHost: {{ required "database.host is needed" .Values.database.host }}
{{- end }}
