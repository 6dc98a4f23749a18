{{- if .Values.kubernetes.createRoles }}
{{- /* Releases of one name in two namespaces may both read a third. */}}
{{- $name := printf "%s.%s" (include "valuesd.fullname" .) .Release.Namespace }}
{{- range $namespace, $readable := .Values.kubernetes.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "valuesd.labels" $ | nindent 4 }}
rules:
  {{- range $resource, $names := dict "configmaps" $readable.configMaps "secrets" $readable.secrets }}
  {{- /* An empty list of names would allow them all. */}}
  {{- if $names }}
  - apiGroups: [""]
    resources: [{{ $resource }}]
    verbs: [get]
    {{- if not (has "*" $names) }}
    resourceNames: {{ toJson $names }}
    {{- end }}
  {{- end }}
  {{- end }}
  {{- if $readable.helmReleases }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "valuesd.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "valuesd.serviceAccount" $ }}
    namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- end }}
