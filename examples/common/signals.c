/* SPDX-License-Identifier: BSD-3-Clause */

/* Ends the run on SIGINT and SIGTERM, and swaps the model under traffic on SIGHUP. */

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include <rte_pmd_qdev.h>
#include <rte_thread.h>

#include "device.h"
#include "require.h"
#include "signals.h"

static sigset_t signals;
static rte_thread_t thread;
static atomic_bool wants_end;
static const char *path;
static uint16_t id;

static void
reload(void)
{
	struct rte_ml_model_params file = {0};
	int ret = read_model_file(path, &file) ? 0 : -errno;

	if (ret == 0)
		ret = rte_pmd_qdev_model_replace(DEV, id, file.addr, file.size);
	free(file.addr);
	if (ret == 0)
		printf("reloaded %s\n", path);
	else
		printf("kept the old model: cannot reload %s: %s\n", path,
		       ret == -EINVAL ? "it is damaged or differs, as the log says" :
					rte_strerror(-ret));
	fflush(stdout);
}

static uint32_t
take_signals(void *arg __rte_unused)
{
	int number;

	while (sigwait(&signals, &number) == 0 && number == SIGHUP && path != NULL)
		reload();
	wants_end = true;
	return 0;
}

void
signals_block(void)
{
	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	CHECK(-pthread_sigmask(SIG_BLOCK, &signals, NULL));
}

void
signals_start(const char *model_path, uint16_t model_id)
{
	path = model_path;
	id = model_id;
	CHECK(rte_thread_create_control(&thread, "signals", take_signals, NULL));
	puts("watching");
	fflush(stdout);
}

bool
signals_want_end(void)
{
	return wants_end;
}

void
signals_stop(void)
{
	if (!wants_end)
		kill(getpid(), SIGTERM);
	CHECK(rte_thread_join(thread, NULL));
}
