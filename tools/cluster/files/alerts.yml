# For "mockgpu exporter" and dcgm-exporter alike, scraped as the job "dcgm".
groups:
  - name: gpu
    rules:
      - record: instance:gpus:count
        expr: count by (job, instance, node) (group by (job, instance, node, pci_bus_id) ({__name__=~"DCGM_FI_DEV_(XID_ERRORS|GPU_TEMP)"}))

      - alert: GpuOffBus
        expr: DCGM_FI_DEV_XID_ERRORS == 79
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} has fallen off the bus. Drain and reboot.

      # Other Xids, such as 13, 31 and 43, are mostly a program's own mistake.
      - alert: GpuNeedsReset
        expr: DCGM_FI_DEV_XID_ERRORS{err_code=~"48|62|74|95|109|119|120|140"} > 0
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} has Xid {{ $value }}. Drain and reset.

      - alert: GpuUncorrectableEcc
        expr: DCGM_FI_DEV_ECC_DBE_VOL_TOTAL > 0
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} has had an uncorrectable error. Drain and reset.

      - alert: GpuRemapPending
        expr: DCGM_FI_DEV_ROW_REMAP_PENDING > 0
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} needs a reset to remap a row.

      - alert: GpuRemapFailed
        expr: DCGM_FI_DEV_ROW_REMAP_FAILURE > 0
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} has no spare row left. Replace it.

      # Bits 3, 5, 6 and 7: a slowdown by the hardware, for heat (two kinds), or by the power brake.
      - alert: GpuSlowedDown
        expr: DCGM_FI_DEV_CLOCKS_EVENT_REASONS % 256 >= 32 or DCGM_FI_DEV_CLOCKS_EVENT_REASONS % 16 >= 8
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} is slowed by heat or power. Check its cooling.

      - alert: GpuPcieDegraded
        expr: DCGM_FI_DEV_PCIE_LINK_WIDTH < DCGM_FI_DEV_PCIE_MAX_LINK_WIDTH
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} has only {{ $value }} PCIe lanes. Drain and reboot.

      - alert: GpuMissing
        expr: max_over_time(instance:gpus:count[1h]) > instance:gpus:count or (max_over_time(instance:gpus:count[1h]) unless instance:gpus:count) and up == 1
        for: 5s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has fewer than its {{ $value }} GPUs. Drain and reboot."

      - alert: GpuMetricsDown
        expr: up{job="dcgm"} == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics: its node, driver or exporter is down."

      # Last, so it tells which scrape the alerts above have seen. A repair waits for that.
      - record: instance:judged_scrape:timestamp
        expr: timestamp(up{job="dcgm"})
