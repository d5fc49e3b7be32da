apiVersion: v1
kind: Service
metadata:
  name: logs
  namespace: shop
spec:
  selector:
    app: logs
  ports:
    - name: syslog-tcp
      port: 514
    - name: syslog-udp
      port: 514
