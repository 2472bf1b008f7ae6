#!/bin/sh
# Makes the recordings in this folder again, on a machine with a GPU: record.sh [EMURUN]
emurun=${1:-emurun}
cd "$(dirname "$0")" || exit
for math in default fast; do
	for kernel in saxpy saxpy_half mandelbrot nbody; do
		"$emurun" check $kernel --in ../runs/$kernel/in.npz --source ../../../bench/kernels.cu --math $math --record ${kernel}_$math.npz
	done
	for kernel in Gelu Softplus Rotate; do
		"$emurun" check functions.go:$kernel --global 1024 --arg in=random:1024 --arg out=zeros:1024 --source functions.cu --math $math --record ${kernel}_$math.npz
	done
done
"$emurun" check functions.go:Total --global 8192 --arg in=random:8192 --arg out=zeros:4 --source functions.cu --math default --record Total_default.npz
