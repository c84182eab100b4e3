{{- $name := include "ocelli.name" . }}
{{- range $component := list "worker" "controller" }}
{{- $part := list $ $component }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-{{ $component }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-{{ $component }}, namespace: {{ $.Release.Namespace | quote }}}
---
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "ocelli.metadata" (list . "worker") | nindent 2 }}
rules:
  - {apiGroups: [ocelli.io], resources: [cameras], verbs: [get, list, watch]}
  - {apiGroups: [ocelli.io], resources: [cameras/status], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [ocelli.io], resources: [cameraviews], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "ocelli.metadata" (list . "controller") | nindent 2 }}
rules:
  - {apiGroups: [ocelli.io], resources: [cameras], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [ocelli.io], resources: [cameras/status], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, delete]}
  # It makes Secrets of passwords that are given through the API, and can grant workers only what it may read itself.
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, delete]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: [ocelli-passwords-0, ocelli-passwords-1, ocelli-passwords-2, ocelli-passwords-3]
    verbs: [get, patch]
---
# A worker reads its node's labels, for cameras' node selectors.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-worker.{{ .Release.Namespace }}
  labels:
    {{- include "ocelli.labels" (list . "worker") | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-worker.{{ .Release.Namespace }}
  labels:
    {{- include "ocelli.labels" (list . "worker") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-worker.{{ .Release.Namespace }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-worker, namespace: {{ .Release.Namespace | quote }}}
