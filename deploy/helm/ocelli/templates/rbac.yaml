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
  # Cameras' passwords. A rule cannot select by label, so the namespace should hold nothing but Ocelli.
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "ocelli.metadata" (list . "controller") | nindent 2 }}
rules:
  - {apiGroups: [ocelli.io], resources: [cameras], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [ocelli.io], resources: [cameras/status], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, delete]}
  # Passwords that are given through the API.
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, delete]}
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
