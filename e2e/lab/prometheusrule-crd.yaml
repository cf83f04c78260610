# Stands in for prometheus-operator's CRD. It has only the fields of a recording rule, so a misspelt one is refused.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: prometheusrules.monitoring.coreos.com
spec:
  group: monitoring.coreos.com
  names: {kind: PrometheusRule, plural: prometheusrules, shortNames: [promrule]}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                groups:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, minLength: 1}
                      interval:
                        type: string
                        pattern: ^(0|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$
                      rules:
                        type: array
                        items:
                          type: object
                          required: [expr]
                          properties:
                            record: {type: string}
                            expr: {x-kubernetes-int-or-string: true}
                            labels: {type: object, additionalProperties: {type: string}}
