/* SPDX-License-Identifier: BSD-3-Clause */

/* Opens the port, and finds out what kind of frames and times a capture gives. */

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include <pcap/pcap.h>

#include <rte_devargs.h>
#include <rte_ethdev.h>
#include <rte_kvargs.h>
#include <rte_mbuf_dyn.h>

#include "port.h"
#include "require.h"

#define NB_MBUFS 8191
#define MBUF_CACHE_SIZE 256
#define NB_DESCRIPTORS 1024

static const struct {
	int type;
	struct link_layer link;
} link_layers[] = {
	{DLT_EN10MB, {14, 12}},	   {DLT_LINUX_SLL, {16, 14}}, /* From "tcpdump -i any". */
	{DLT_LINUX_SLL2, {20, 0}}, {DLT_NULL, {4, -1}},	      {DLT_LOOP, {4, -1}},
	{DLT_RAW, {0, -1}},	   {DLT_IPV4, {0, -1}},	      {DLT_IPV6, {0, -1}},
};

/* net_pcap delivers frames of any link type without saying which, so ask the file. */
static struct link_layer
capture_link_layer(const char *path)
{
	char error[PCAP_ERRBUF_SIZE];
	struct stat status;
	pcap_t *capture;
	int type;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return link_layers[0].link; /* A pipe can be read only once. */
	capture = pcap_open_offline(path, error);
	REQUIRE(capture != NULL, "%s\n", error);
	type = pcap_datalink(capture);
	pcap_close(capture);
	for (unsigned int i = 0; i < RTE_DIM(link_layers); i++) {
		if (link_layers[i].type == type)
			return link_layers[i].link;
	}
	rte_exit(EXIT_FAILURE, "%s: expected Ethernet, Linux cooked or raw IP frames, found %s\n",
		 path, pcap_datalink_val_to_description_or_dlt(type));
}

static void
inspect_capture(struct port *port)
{
	const struct rte_devargs *devargs;
	struct rte_eth_dev_info info;
	struct rte_kvargs *arguments;
	const char *path;

	CHECK(rte_eth_dev_info_get(port->id, &info));
	devargs = rte_dev_devargs(info.device);
	arguments = devargs != NULL ? rte_kvargs_parse(devargs->args, NULL) : NULL;
	path = rte_kvargs_get(arguments, "rx_pcap");
	if (path != NULL) {
		port->link = capture_link_layer(path);
		port->ends = rte_kvargs_get_with_value(arguments, "infinite_rx", "1") == NULL;
		CHECK(rte_mbuf_dyn_rx_timestamp_register(&port->timestamp_offset,
							 &port->timestamp_flag));
	}
	rte_kvargs_free(arguments);
}

void
port_open(struct port *port)
{
	*port = (struct port){.id = rte_eth_find_next(0), .link = link_layers[0].link};
	REQUIRE(port->id < RTE_MAX_ETHPORTS, "No port: add --vdev=net_pcap0,rx_pcap=FILE\n");
	inspect_capture(port);
	port->pool = rte_pktmbuf_pool_create("mbufs", NB_MBUFS, MBUF_CACHE_SIZE, 0,
					     RTE_MBUF_DEFAULT_BUF_SIZE, (int)rte_socket_id());
	REQUIRE(port->pool != NULL, "No memory for mbufs: raise EAL's -m\n");
	CHECK(rte_eth_dev_configure(port->id, 1, 0, &(struct rte_eth_conf){0}));
	CHECK(rte_eth_rx_queue_setup(port->id, 0, NB_DESCRIPTORS, rte_socket_id(), NULL,
				     port->pool));
	CHECK(rte_eth_dev_start(port->id));
	rte_eth_promiscuous_enable(port->id);
}

void
port_close(struct port *port)
{
	struct rte_eth_stats stats = {0};
	uint64_t nb_missed;

	rte_eth_stats_get(port->id, &stats);
	CHECK(rte_eth_dev_stop(port->id));
	CHECK(rte_eth_dev_close(port->id));
	rte_mempool_free(port->pool);
	nb_missed = stats.imissed + stats.ierrors + stats.rx_nombuf;
	if (nb_missed > 0)
		fprintf(stderr, "The port missed or could not read %" PRIu64 " packets\n",
			nb_missed);
}

static int64_t
packet_time(const struct port *port, const struct rte_mbuf *mbuf, int64_t now_us)
{
	if ((mbuf->ol_flags & port->timestamp_flag) == 0)
		return now_us;
	/* With half the range, no difference of a damaged capture's times overflows. */
	return (int64_t)(*RTE_MBUF_DYNFIELD(mbuf, port->timestamp_offset, rte_mbuf_timestamp_t *) &
			 (INT64_MAX / 2));
}

enum parse_result
port_parse(const struct port *port, const struct rte_mbuf *mbuf, int64_t now_us,
	   struct packet *packet)
{
	enum parse_result result = packet_parse(rte_pktmbuf_mtod(mbuf, uint8_t *), mbuf->data_len,
						mbuf->pkt_len, port->link, packet);

	packet->time_us = packet_time(port, mbuf, now_us);
	return result;
}
