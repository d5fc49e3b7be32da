apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
  annotations:
    description: The APP part of the product.
  labels:
    app.kubernetes.io/component: APP
    app.kubernetes.io/part-of: product
spec:
  replicas: 1
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app: APP
  template:
    metadata:
      labels:
        app: APP
        app.kubernetes.io/part-of: product
    spec:
      serviceAccountName: APP
      securityContext: {runAsUser: 100, runAsGroup: 101, fsGroup: 101}
      containers:
        - name: main
          image: images.example.org/APP:5.1.0
          envFrom:
            - configMapRef:
                name: APP
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: UPSTREAM_URL
              value: http://PEER:80
            - name: CACHE_DIR
              value: /cache/$(POD_NAME)
          ports:
            - name: http
              containerPort: 3080
            - name: debug
              containerPort: 6060
          livenessProbe:
            httpGet: {path: /healthz, port: debug}
            initialDelaySeconds: 60
          readinessProbe:
            httpGet: {path: /ready, port: debug}
            periodSeconds: 5
          resources:
            limits: {cpu: "2", memory: 4G}
            requests: {cpu: 500m, memory: 1G}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: cache, mountPath: /cache}
        - name: tracing
          image: images.example.org/tracing:5.1.0
          args: [--sample=0.1, --queue=1000]
          ports:
            - name: spans
              containerPort: 4317
          resources:
            limits: {cpu: 100m, memory: 100M}
      volumes:
        - name: cache
          emptyDir: {}
