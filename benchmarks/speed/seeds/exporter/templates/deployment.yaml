apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "APP.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "APP.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "APP.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ .Values.serviceAccount.name | default (include "APP.fullname" .) }}
      containers:
        - name: exporter
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --listen=:{{ .Values.containerPort }}
            - --log-level={{ .Values.logLevel }}
            {{- include "APP.collectors" . | nindent 12 }}
            {{- range .Values.extraArgs }}
            - {{ tpl . $ | quote }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- range $name, $value := . }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.containerPort }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /config}
        {{- if .Values.reloader.enabled }}
        - name: reloader
          image: {{ .Values.reloader.image }}
          ports:
            - name: reloader
              containerPort: {{ .Values.reloader.port }}
        {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "APP.fullname" . }}
