#!/bin/sh
# Builds the launcher and runs this folder's kernel on a GPU. Needs a C++17 compiler, the driver, and
# the vendor's headers under ROOT, which defaults to CUDA_HOME or ROCM_PATH.
# Usage: [DEVICE=0] [SECONDS_ALLOWED=60] sh run.sh [ROOT]
# Exits 0 when the results are right, 1 when not, 69 with no device, 124 for a hang, and 125 when
# the launcher does not build. `gpurepro run FOLDER` reads the results back.
cd "$(dirname "$0")" || exit 125
rm -f outputs.bin status.txt log.txt
for module in kernel.*.hsaco kernel.*.cubin kernel.*.ptx; do
  [ -f "$module" ] && break
done
case $module in
*.hsaco) driver=hip root=${1:-${ROCM_PATH:-/opt/rocm}} ;;
*) driver=cuda root=${1:-${CUDA_HOME:-/usr/local/cuda}} ;;
esac
sources=backends/launchers
"${CXX:-c++}" -std=c++17 -O1 -iquote . -idirafter "$root/include" \
  -idirafter "$root/targets/$(uname -m)-linux/include" -o launcher \
  $sources/plan.cpp $sources/program/main.cpp $sources/program/$driver.cpp -ldl || exit 125
timeout -k 5 "${SECONDS_ALLOWED:-60}" ./launcher "${DEVICE:-0}" "$module" >log.txt 2>&1
status=$?
echo $status >status.txt
cat log.txt
exit $status
