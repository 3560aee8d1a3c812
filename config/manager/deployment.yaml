apiVersion: apps/v1
kind: Deployment
metadata:
  name: capo-ts-controller-manager
  namespace: capo-ts-system
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
    control-plane: capo-ts-controller-manager
spec:
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/provider: infrastructure-openstack-ts
      control-plane: capo-ts-controller-manager
  template:
    metadata:
      labels:
        cluster.x-k8s.io/provider: infrastructure-openstack-ts
        control-plane: capo-ts-controller-manager
    spec:
      serviceAccountName: capo-ts-manager
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      containers:
        - name: manager
          image: localhost/capo-ts:dev
          # "run" is not among the args, so that a patch written for CAPO may replace them all.
          command:
            - node
            # Without these flags V8 about doubles the manager's memory under load. NODE_OPTIONS does not accept them.
            # This one limits the young generation, compacts the old one and returns freed pages.
            - --optimize-for-size
            # By default the old generation grows to several times the live data.
            - --heap-growing-percent=30
            # The manager's time goes to I/O and JSON, so V8's top compiler and inlining only make it larger.
            - --no-opt
            - --no-maglev-inlining
            # Machine code is many times the size of bytecode, so only the functions that run often get any.
            - --no-sparkplug
            - --invocation-count-for-maglev=2000
            - /app/bin/capo-ts
            - run
          args:
            - --leader-elect
            - --diagnostics-address=:8443
          env:
            # Otherwise each of V8's threads keeps the memory that it has freed: 7 MiB after a burst.
            - name: MALLOC_ARENA_MAX
              value: '1'
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: webhook-server
              containerPort: 9443
            - name: healthz
              containerPort: 9440
            - name: metrics
              containerPort: 8443
          readinessProbe:
            httpGet:
              path: /readyz
              port: healthz
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            # Enough for 1,000 machines, or 200 projects with a small cluster each. See docs/how-it-works/performance.md.
            requests:
              cpu: 100m
              memory: 192Mi
            # Twice what hostile clouds have made it use. A limit on CPU would slow bursts, and the renewal of the Lease.
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: cert
              mountPath: /tmp/k8s-webhook-server/serving-certs
              readOnly: true
      volumes:
        - name: cert
          secret:
            secretName: capo-ts-webhook-service-cert
