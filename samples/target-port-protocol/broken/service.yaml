apiVersion: v1
kind: Service
metadata:
  name: logs
  namespace: shop
spec:
  selector:
    app: logs
  ports:
    - name: syslog
      port: 514
      protocol: UDP
      targetPort: syslog-tcp
