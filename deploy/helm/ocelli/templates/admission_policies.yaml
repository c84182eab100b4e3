{{- /* Limits that a Role cannot express. */}}
{{- $name := include "ocelli.name" . }}
{{- $account := printf "system:serviceaccount:%s:%s" .Release.Namespace $name }}

{{- /* Otherwise a controller could delete the fleet's keys, or make itself a token of any service account. */}}
{{- include "ocelli.admissionPolicy" (dict "root" . "name" "passwords"
  "group" "" "resource" "secrets" "operations" (list "CREATE" "DELETE")
  "when" (printf "request.userInfo.username == '%s-controller'" $account)
  "require" `[object == null ? oldObject : object].all(secret,
               secret.type == 'Opaque' && secret.metadata.?labels['ocelli.io/password-of'].hasValue())`
  "message" "a controller may create and delete only the Secrets of passwords that were given through its API") }}

{{- /* Otherwise a worker could stop all placement, or pose as another. A pod's token names the pod. */}}
{{- include "ocelli.admissionPolicy" (dict "root" . "name" "leases"
  "group" "coordination.k8s.io" "resource" "leases" "operations" (list "CREATE" "UPDATE")
  "when" (printf "request.userInfo.username == '%s-worker'" $account)
  "require" `request.userInfo.?extra['authentication.kubernetes.io/pod-name'].orValue([]).exists(pod,
               object.metadata.name == 'worker-' + pod)`
  "message" "a worker may write only its own Lease") }}

{{- /* Helm never updates a hook. It does update the generated Secrets for a revision that has them in its manifest. */}}
{{- include "ocelli.admissionPolicy" (dict "root" . "name" "rollback"
  "group" "" "resource" "secrets" "operations" (list "UPDATE")
  "when" `oldObject.metadata.?labels['app.kubernetes.io/name'].orValue('') == 'ocelli'
          && oldObject.metadata.?annotations['helm.sh/hook'].hasValue()
          && request.options.?fieldManager.orValue('').startsWith('helm')`
  "require" "object.data == oldObject.data"
  "message" "that revision would bring back old users, tokens or certificates: use helm upgrade with its chart instead") }}

{{- define "ocelli.admissionPolicy" }}
{{- $policy := printf "%s-%s.%s" (include "ocelli.name" .root) .name .root.Release.Namespace }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $policy }}
  labels:
    {{- include "ocelli.labels" (list .root) | nindent 4 }}
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .root.Release.Namespace | quote }}}
    resourceRules:
      - {apiGroups: [{{ quote .group }}], apiVersions: [v1], resources: [{{ .resource }}], operations: {{ toJson .operations }}}
  matchConditions:
    - {name: applies, expression: {{ quote .when }}}
  validations:
    - {expression: {{ quote .require }}, message: {{ quote .message }}, reason: Forbidden}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $policy }}
  labels:
    {{- include "ocelli.labels" (list .root) | nindent 4 }}
spec:
  policyName: {{ $policy }}
  validationActions: [Deny]
{{- end }}
