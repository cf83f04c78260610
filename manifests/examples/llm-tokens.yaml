# An item of your own on a counter: the tokens that vLLM servers read and write, by namespace and model.
#
# With meter.type Increase each point is an amount, and the hour is their sum. The range in increase() must therefore
# equal usage.step: a longer one counts tokens twice, a shorter one loses some. increase() survives a restart of the
# server, but it extrapolates, and misses what a new series counted before its first scrape.
apiVersion: cost.slark.io/v1alpha1
kind: BillingItem
metadata:
  name: llm-tokens
spec:
  serviceCategory: AI and Machine Learning
  displayName: {en: LLM tokens}
  methods:
    - name: Input
      item: llmInputMillionTokens
      unit: {en: million tokens}
      divisor: 1000000
      usage:
        # max drops a second scrape of one server; sum adds up the servers. A recording rule would shift the ranges.
        query: &input |
          sum by (namespace, label_model) (max by (namespace, pod, instance, engine, label_model) (
            label_replace(increase(vllm:prompt_tokens_total[5m]), "label_model", "$1", "model_name", "(.+)")
          ))
        step: 5m
        mappers: {name: label_model, namespace: namespace}
      labels:
        query: *input
      meter:
        type: Increase
        coverage: count(vllm:prompt_tokens_total)
    - name: Output
      item: llmOutputMillionTokens
      unit: {en: million tokens}
      divisor: 1000000
      usage:
        query: &output |
          sum by (namespace, label_model) (max by (namespace, pod, instance, engine, label_model) (
            label_replace(increase(vllm:generation_tokens_total[5m]), "label_model", "$1", "model_name", "(.+)")
          ))
        step: 5m
        mappers: {name: label_model, namespace: namespace}
      labels:
        query: *output
      meter:
        type: Increase
        coverage: count(vllm:generation_tokens_total)
