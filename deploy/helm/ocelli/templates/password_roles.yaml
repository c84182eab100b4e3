{{- /*
A rule cannot select by label, so the leading controller lists cameras' passwords by name in these Roles. There are
several since one object holds only some 40,000 names. Their names are those of service/fleet/password_roles.h.
*/}}
{{- $part := list . "worker" }}
{{- $worker := printf "%s-worker" (include "ocelli.name" .) }}
{{- $count := 4 }}
{{- range $number := until $count }}
{{- $role := printf "ocelli-passwords-%d" $number }}
{{- if not (lookup "rbac.authorization.k8s.io/v1" "Role" $.Release.Namespace $role) }}
{{- /* It starts with the passwords that exist, since cameras may move before a controller has started. */}}
{{- $names := list }}
{{- range $index, $secret := (lookup "v1" "Secret" $.Release.Namespace "").items }}
{{- if and (eq (mod $index $count | int) $number) (eq (dig "metadata" "labels" "ocelli.io/camera-password" "" $secret) "true") }}
{{- $names = append $names $secret.metadata.name }}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "ocelli.keptMetadata" (list $role $part dict dict) | nindent 2 }}
{{- with $names }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: {{ toJson . }}}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $worker }}-passwords-{{ $number }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "ocelli.labels" $part | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $worker }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
