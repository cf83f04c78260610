# Prices for ../catalog/hami.yaml on the operator's own cluster. Billing starts with the next whole hour;
# to bill the history that Prometheus holds, add billFrom before the first apply.
apiVersion: cost.slark.io/v1alpha1
kind: CostModel
metadata:
  name: gpu
spec:
  currency: USD
  prices:
    - item: hami
      method: MemoryAllocation
      price: "0.03" # for a GiB-hour on any other card
      # Models are matched exactly, as HAMi spells them in device_type of hami_gpu_memory_limit_bytes.
      overrides:
        - labels: {modelName: [NVIDIA A100-SXM4-80GB]}
          price: "0.05"
        - labels: {modelName: [NVIDIA-Tesla T4]}
          price: "0.02"
