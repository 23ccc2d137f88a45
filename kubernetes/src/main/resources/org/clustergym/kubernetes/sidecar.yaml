# A second scheduler with serve beside it. A token that expires can only be of the pod's own account,
# so both containers have the scheduler's rights.
apiVersion: v1
kind: ServiceAccount
metadata: {name: clustergym-scheduler, namespace: kube-system}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: clustergym-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler"}
subjects:
  - {kind: ServiceAccount, name: clustergym-scheduler, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: clustergym-volume-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler"}
subjects:
  - {kind: ServiceAccount, name: clustergym-scheduler, namespace: kube-system}
---
# The scheduler needs this to open the port of its probes.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: clustergym-scheduler-authentication, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: clustergym-scheduler, namespace: kube-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: clustergym, namespace: kube-system}
data:
  scheduler.yaml: |
${scheduler}
  kubeconfig: |
    apiVersion: v1
    kind: Config
    current-context: here
    contexts: [{name: here, context: {cluster: here, user: pod}}]
    clusters:
      - name: here
        cluster:
          server: https://kubernetes.default.svc
          certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users: [{name: pod, user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}}]
---
# The files of a trained policy. It is empty for one that the image has.
apiVersion: v1
kind: ConfigMap
metadata: {name: clustergym-policy, namespace: kube-system}
binaryData: ${policyFiles}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: clustergym-scheduler, namespace: kube-system}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: clustergym-scheduler}
  template:
    metadata:
      labels: {app: clustergym-scheduler}
      # Restarts the pod when the policy or the configuration changes.
      annotations: {clustergym/checksum: ${checksum}}
    spec:
      serviceAccountName: clustergym-scheduler
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: config, configMap: {name: clustergym}}
        - {name: policy, configMap: {name: clustergym-policy}}
        - {name: scratch, emptyDir: {}}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - configMap: {name: kube-root-ca.crt}
      containers:
        - name: scheduler
          image: registry.k8s.io/kube-scheduler:v1.34.3
          command: [kube-scheduler, --config=/etc/clustergym/scheduler.yaml, --secure-port=${schedulerPort}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          livenessProbe:
            httpGet: {path: /livez, port: ${schedulerPort}, scheme: HTTPS}
            initialDelaySeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: ${schedulerPort}, scheme: HTTPS}
          volumeMounts:
            - {name: config, mountPath: /etc/clustergym, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
        - name: clustergym
          image: ${image}
          args: ${arguments}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Java sizes its heap by the limit.
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          startupProbe:
            httpGet: {path: /livez, port: ${probePort}}
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /livez, port: ${probePort}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: ${probePort}}
            timeoutSeconds: 5
          volumeMounts:
            - {name: config, mountPath: /etc/clustergym, readOnly: true}
            - {name: policy, mountPath: ${policyFolder}, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
