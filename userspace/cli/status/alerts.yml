# Prometheus rules for the metrics of `eccp stats --prometheus`.
groups:
  - name: eccp
    rules:
      - alert: EccpCardDown
        expr: eccp_card_up == 0
        for: 2m
        annotations:
          summary: "{{ $labels.path }} does not answer. Run eccp doctor."

      # A card that leaves the PCI bus leaves no path to report as down.
      - alert: EccpCardGone
        expr: max_over_time(eccp_card_up[1h]) == 1 unless eccp_card_up
        for: 2m
        annotations:
          summary: "{{ $labels.path }} is no longer there. Run eccp doctor."

      # The second half catches a process whose first sample already shows fallbacks.
      - alert: EccpInSoftware
        expr: >-
          count by (instance, command) (
            increase(eccp_process_operations_total{place="software"}[10m]) > 0
            or (eccp_process_operations_total{place="software"} > 0
                unless eccp_process_operations_total offset 10m))
        annotations:
          summary: "{{ $labels.command }} falls back to software. Run eccp doctor --pid."

      - alert: EccpCardFaulty
        expr: increase(eccp_card_faults_total[1h]) > 0 or increase(eccp_card_resets_total[1h]) > 0
        annotations:
          summary: "{{ $labels.path }} caught a fault, or was reset. See the kernel's log."

      # Only a process can see corruption between itself and the driver.
      - alert: EccpChecksumErrors
        expr: >-
          increase(eccp_card_checksum_errors_total[1h]) > 0
          or increase(eccp_process_checksum_errors_total[1h]) > 0
        annotations:
          summary: >-
            {{ or $labels.path $labels.command }} saw corrupted records.
            Run eccp selftest, and check the card's slot and power.

      # The counter catches a spell between two samples.
      - alert: EccpCardHot
        expr: eccp_card_shedding == 1 or increase(eccp_card_sheddings_total[10m]) > 0
        annotations:
          summary: "{{ $labels.path }} is too hot, and sheds load. Check its cooling."

      - alert: EccpCardSaturated
        expr: avg_over_time(eccp_card_pending_requests[15m]) > 500
        annotations:
          summary: "Requests queue for {{ $labels.path }}. Add a card."

      # A card that never had a wrapping key, on a host that loads none at boot, needs none.
      - alert: EccpWrappingKeyMissing
        expr: >-
          (eccp_card_wrapping_key_loaded == 0 and max_over_time(eccp_card_wrapping_key_loaded[7d]) == 1)
          or (eccp_card_wrapping_key_loaded == 0 and on (instance) eccp_host_wrapping_key_configured == 1)
        for: 2m
        annotations:
          summary: "{{ $labels.path }} has no wrapping key, so wrapped keys fail on it. Load it again."

      - alert: EccpWrappingKeysDiffer
        expr: >-
          count by (instance) (
            count by (instance, id, previous_id) (
              eccp_card_wrapping_key_info or on (instance, path) eccp_card_wrapping_key_loaded)) > 1
        for: 10m
        annotations:
          summary: "The cards of {{ $labels.instance }} have different wrapping keys. Run eccp doctor."

      - alert: EccpWrappingKeyNotInBootFile
        expr: eccp_card_wrapping_key_in_boot_file == 0
        for: 10m
        annotations:
          summary: "{{ $labels.path }} would not get its wrapping key back at boot. Run eccp doctor."

      - alert: EccpEntropySourceFailed
        expr: eccp_card_entropy_source_healthy == 0
        annotations:
          summary: >-
            The entropy source of {{ $labels.path }} failed a health test.
            The card goes on with the kernel's entropy alone.
