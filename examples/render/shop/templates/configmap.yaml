{{- $settings := include "shop.settings" . | fromYaml }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.name" . }}
data:
  currency: {{ $settings.currency }}
  settings.json: {{ toJson $settings | quote }}
  banner.txt: {{ .Files.Get "files/banner.txt" | quote }}
