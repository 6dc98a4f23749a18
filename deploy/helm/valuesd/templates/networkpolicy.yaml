{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "valuesd.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "valuesd.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everyone. */}}
  {{- with .Values.networkPolicy.from }}
  ingress:
    - from: {{- toYaml . | nindent 8 }}
      ports:
        - port: {{ $.Values.listen.port }}
  {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- if .Values.networkPolicy.publicEgress }}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
    {{- end }}
    {{- if and .Values.kubernetes.namespaces .Values.networkPolicy.apiServerEgress }}
    - {{ toJson .Values.networkPolicy.apiServerEgress }}
    {{- end }}
    {{- with .Values.networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
