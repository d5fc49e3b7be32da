apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-nginx
data:
  vhost.conf: |
    server {
      listen 8080;
      location /auth {
        proxy_pass http://auth-proxy.{{ .Release.Namespace }}:80;
      }
    }
