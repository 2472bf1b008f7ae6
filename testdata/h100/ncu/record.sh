#!/usr/bin/env bash
# Prints Nsight Compute's counts for each of launches.txt. It needs ncu and emurun on the PATH.
set -fu
cd "$(dirname "$0")"
metrics=(
	l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_{ld,st}.sum
	l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{ld,st}.sum
	memory_l1_wavefronts_shared{,_ideal}
)
echo launch,metric,value
while read -r name arguments; do
	ncu --csv --print-units base --metrics "$(IFS=,; echo "${metrics[*]}")" emurun run $arguments --executor cuda </dev/null |
		awk -F '","' -v name="$name" '/^"0"/ { gsub(/[",]/, "", $NF); print name "," $(NF-2) "," $NF }'
done <launches.txt
