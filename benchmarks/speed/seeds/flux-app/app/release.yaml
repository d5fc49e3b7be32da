apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: APP
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: APP}
  values:
    controllers:
      main:
        containers:
          app:
            image:
              repository: images.example.org/APP
              tag: 1.0.0
            env:
              INSTANCE: ${NAME}
              LISTEN_PORT: &port 8080
              LOG_LEVEL: info
              PUBLIC_URL: https://APP.example.org
              TZ: UTC
            envFrom:
              - secretRef: {name: APP}
            probes:
              liveness: &probe
                enabled: true
                custom: true
                spec:
                  httpGet: {path: /healthz, port: *port}
                  periodSeconds: 10
                  failureThreshold: 3
              readiness: *probe
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            resources:
              requests: {cpu: 50m}
              limits: {memory: 1Gi}
    defaultPodOptions:
      securityContext: {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
    service:
      app:
        controller: main
        ports:
          http:
            port: *port
    route:
      app:
        hostnames: [APP.example.org]
        parentRefs:
          - name: shared
            namespace: network
            sectionName: https
    persistence:
      data:
        existingClaim: ${NAME}
      scratch:
        type: emptyDir
