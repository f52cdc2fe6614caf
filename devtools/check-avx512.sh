#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/check-avx512.sh [COMMAND]
#
# Runs the AVX-512 kernels, as the compiler made them for users, on a CPU without AVX-512. It boots
# Debian's Linux in Bochs, which is about a hundred times slower than a real CPU. The shell command
# may use the tests' programs and models/; by default it runs a sample of the tests. Needs Debian.
#
#   QDEV_BOCHS_CPU=MODEL   another CPU than corei7_icelake_u, such as corei7_skylake_x

set -euo pipefail
export QDEV_VARIANT=all
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

# The conversions' tests are left out, as Bochs 2.7 rounds ties to float16 wrongly, even in AVX2.
# shellcheck disable=SC2016 # for the guest's shell
default_command='
for isa in avx512vl avx512bw avx512; do test_vec $isa; done
for test in /bin/test_kernels_*; do $test 1; done
test_graph_random 0 50
qnn-check models/dataplane/*/ models/faults/*/
client --no-huge -m 128 --no-pci --no-shconf --no-telemetry -d $QDEV_PLUGIN --vdev=ml_qdev \
	-- models/*/*/'
kernel=$cache/vmlinuz-bochs

fetch_kernel() {
	local package
	[[ ! -e $kernel ]] || return 0
	package=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: //p')
	quietly apt-get download "$package"
	dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz*' >vmlinuz
	mv vmlinuz "$kernel"
}

# fill_guest COMMAND: the guest's files. Libraries keep their paths.
fill_guest() {
	local programs drivers
	mapfile -t programs < <(find "$build"/tests/{dpdk,graph,io,kernels,models,simd} -maxdepth 1 \
		-type f -executable)
	drivers=("$QDEV_PLUGIN" "$(pkg-config --variable=libdir libdpdk)"/dpdk/pmds-*/librte_mempool_ring.so*)
	mkdir -p guest/{bin,dev,proc,sys,tmp,var/run}
	install --strip -t guest/bin "${programs[@]}"
	cp /bin/busybox guest/bin
	cp -r "$root/models" guest
	cp -L --parents -t guest "${drivers[@]}" "$root/examples/demo/model.tflite"
	ldd "${programs[@]}" "${drivers[@]}" | grep -Po '/\S+(?= \()' | sort -u |
		xargs cp -L --parents -t guest
	cat >guest/init <<-END
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		mount -t proc proc /proc
		mount -t sysfs sysfs /sys
		export QDEV_PLUGIN=$QDEV_PLUGIN LD_LIBRARY_PATH=$LD_LIBRARY_PATH
		sh -ex /command
		echo "exit status \$?"
		sleep 1
		poweroff -f
	END
	chmod +x guest/init
	printf '%s\n' "$1" >guest/command
}

make_disc() {
	mkdir -p disc/isolinux
	(cd guest && find . | cpio --create --format=newc --quiet) >disc/initrd
	cp "$kernel" disc/vmlinuz
	cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc/isolinux
	# The options after "quiet" turn off features that the tests do not need, for a quick, safe boot.
	echo "default /vmlinuz initrd=/initrd console=ttyS0,115200 quiet noxsaves" \
		"clearcpuid=fsrm,xsavec,xsaves,pku mitigations=off cryptomgr.notests nokaslr" \
		"init_on_alloc=0" >disc/isolinux/isolinux.cfg
	quietly xorriso -as mkisofs -o disc.iso -b isolinux/isolinux.bin -no-emul-boot \
		-boot-load-size 4 -boot-info-table disc
}

boot() {
	cat >bochsrc <<-END
		cpu: model=${QDEV_BOCHS_CPU:-corei7_icelake_u}, ips=50000000
		memory: guest=512, host=512
		romimage: file=/usr/share/bochs/BIOS-bochs-latest
		vgaromimage: file=/usr/share/bochs/VGABIOS-lgpl-latest
		ata0-master: type=cdrom, path=disc.iso, status=inserted
		boot: cdrom
		com1: enabled=1, mode=file, dev=console
		display_library: term
		clock: sync=none
		speaker: enabled=0
		sound: driver=dummy
		log: bochs.log
		panic: action=fatal
	END
	# Debian's Bochs starts in its debugger, and exits with 1 when the guest powers off. It
	# ignores gentler signals, so an interrupt of this script must kill it.
	printf 'continue\nquit\n' >debugger
	TERM=xterm setpriv --pdeathsig KILL bochs -q -f bochsrc -rc debugger </dev/null &>screen &
	tail --quiet --lines=+1 --follow --retry --pid=$! console 2>/dev/null
}

exit_if_help "$@"
install_packages bochs
quietly "$root/devtools/build.sh" -Disas=all -Ddebug=false
enter_environment
make_work_folder
cd "$work"
locked bochs fetch_kernel
fill_guest "${1:-$default_command}"
make_disc
boot
grep -q '^exit status 0' console || die "the command failed in Bochs"
