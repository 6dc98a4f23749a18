apiVersion: apps/v1
kind: Deployment
metadata: {{- include "valuesd.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  selector:
    matchLabels: {{- include "valuesd.selector" . | nindent 6 }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels: {{- merge (include "valuesd.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        # The config is read once, so a change must replace the pods.
        checksum/config: {{ include "valuesd.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "valuesd.serviceAccount" . }}
      automountServiceAccountToken: {{ not (empty .Values.kubernetes.namespaces) }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: valuesd
          image: {{ include "valuesd.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [valuesd]
          args:
            - serve
            - --config=/etc/valuesd/config/config.yaml
            - {{ ternary "--token-file=/etc/valuesd/auth/token" "--no-auth" .Values.auth.enabled }}
            {{- if .Values.root }}
            - --root=/values
            {{- end }}
          env:
            - name: VALUESD_LISTEN
              value: "{{ .Values.listen.host }}:{{ .Values.listen.port }}"
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.listen.port }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          # Patient, since a restart under load would only move the load to the other replicas.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- include "valuesd.resources" . | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/valuesd/config, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            {{- if .Values.auth.enabled }}
            - {name: auth, mountPath: /etc/valuesd/auth, readOnly: true}
            {{- end }}
            {{- if .Values.root }}
            - {name: root, mountPath: /values, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "valuesd.fullname" . }}
        - name: scratch
          emptyDir:
            sizeLimit: {{ .Values.scratchSize }}
        {{- if .Values.auth.enabled }}
        - name: auth
          secret:
            secretName: {{ include "valuesd.tokenSecret" . }}
        {{- end }}
        {{- with .Values.root }}
        - name: root
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "valuesd.selector" . | nindent 14 }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
