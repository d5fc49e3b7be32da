apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: LoadBalancer
  loadBalancerIP: {{ .Values.address }}
  selector:
    app.kubernetes.io/name: edge
    app.kubernetes.io/port-of: {{ .Values.suite }}
  ports:
    - port: 443
      targetPort: https
