apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kiln-prover
spec:
  selector:
    matchLabels: {app: kiln-prover}
  minReadySeconds: 10
  template:
    metadata:
      labels: {app: kiln-prover}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9821"
    spec:
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      # Longer than daemon.shutdown_delay and daemon.shutdown_grace together.
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kiln
          image: kiln
          ports:
            - {name: grpc, containerPort: 9820}
            - {name: status, containerPort: 9821}
          resources:
            requests: {cpu: "4"}
            # Page cache counts against this limit, so it must hold whatever streams: see
            # docs/hardware.md. The daemon's memory budget follows it.
            limits: {memory: 128Gi, nvidia.com/gpu: 1}
          startupProbe:
            httpGet: {path: /healthz, port: status}
            periodSeconds: 5
            failureThreshold: 72
          livenessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: status}
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/kiln}
            - {name: params, mountPath: /var/lib/kiln/params, readOnly: true}
            - {name: cache, mountPath: /var/cache/kiln}
      volumes:
        - name: config
          configMap: {name: kiln-prover}
        - name: params
          hostPath: {path: /var/lib/kiln/params, type: Directory}
        - name: cache
          emptyDir: {}
---
# It has no address of its own: its name lists the daemons for HAProxy, which asks which are ready.
apiVersion: v1
kind: Service
metadata:
  name: kiln-provers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: kiln-prover}
  ports:
    - {name: grpc, port: 9820}
    - {name: status, port: 9821}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kiln-prover
spec:
  podSelector:
    matchLabels: {app: kiln-prover}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: kiln-balancer}
    - ports:
        - port: status
