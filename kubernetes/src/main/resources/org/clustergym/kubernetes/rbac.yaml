# All that serve and record read, for running them with an account of their own.
apiVersion: v1
kind: ServiceAccount
metadata: {name: clustergym, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: clustergym-reader}
rules:
  - apiGroups: [""]
    resources: [nodes, pods, namespaces, services, persistentvolumes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: clustergym-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: clustergym-reader}
subjects:
  - {kind: ServiceAccount, name: clustergym, namespace: kube-system}
