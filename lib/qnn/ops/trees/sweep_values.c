/* SPDX-License-Identifier: BSD-3-Clause */

/* Plans the last stage of a sweep: which trees' values are looked up in vectors, and which are not.
 */

#include <stdlib.h>

#include "ops/trees/sweep.h"

/* For one row and one tree: of one target, or of a vector of them. */
#define TERM_COST 1.0
#define VECTOR_TERM_COST 1.5
/* For a vector of rows and one target of a tree. */
#define LOOKUP_COST 3.5
#define CHUNK_COST 2.4

#define USUAL_BURST 32

static uint32_t
count_chunks(const struct qnn_sweep_member *member)
{
	return QNN_DIV_UP(member->nb_leaves, QNN_CHUNK_SIZE);
}

static double
term_cost(const struct qnn_sweep_plan *plan, const struct qnn_sweep_member *member,
	  uint32_t nb_rows)
{
	uint32_t nb_vectors =
		QNN_DIV_UP(member->tree->nb_targets, plan->kernels->lanes / sizeof(uint32_t));

	return nb_rows *
	       (member->tree->nb_targets == 1 ? TERM_COST : VECTOR_TERM_COST * nb_vectors);
}

static double
lookup_cost(const struct qnn_sweep_plan *plan, const struct qnn_sweep_member *member,
	    uint32_t nb_rows)
{
	uint32_t nb_vectors = QNN_DIV_UP(nb_rows, plan->kernels->lanes);

	return (LOOKUP_COST + CHUNK_COST * count_chunks(member)) * member->tree->nb_targets *
	       nb_vectors;
}

static bool
is_looked_up(const struct qnn_sweep_plan *plan, const struct qnn_sweep_member *member)
{
	return plan->kernels->picks_fast && count_chunks(member) <= QNN_MAX_CHUNKS &&
	       lookup_cost(plan, member, USUAL_BURST) < term_cost(plan, member, USUAL_BURST);
}

double
qnn_sweep_sum_cost(const struct qnn_sweep_plan *plan, const struct qnn_sweep_member *member,
		   bool may_look_up, uint32_t nb_rows)
{
	return may_look_up && is_looked_up(plan, member) ? lookup_cost(plan, member, nb_rows) :
							   term_cost(plan, member, nb_rows);
}

/* A tree's values for one run of targets. */
struct part {
	const struct qnn_sweep_member *member;
	uint32_t first_target, nb_targets;
	bool has_high_byte;
};

static int
compare_runs(const struct part *a, const struct part *b)
{
	if (a->first_target != b->first_target)
		return a->first_target > b->first_target ? 1 : -1;
	if (a->nb_targets != b->nb_targets)
		return a->nb_targets > b->nb_targets ? 1 : -1;
	return a->has_high_byte - b->has_high_byte;
}

/* Within a run the trees go by size, which makes the lengths of the lookups easy to predict. */
static int
compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;
	int order = compare_runs(a, b);

	if (order == 0)
		order = (int)count_chunks(a->member) - (int)count_chunks(b->member);
	return order != 0 ? order : (a->member > b->member) - (a->member < b->member);
}

static size_t
run_length(const struct part *parts, size_t count)
{
	size_t length = 1;

	while (length < count && compare_runs(parts, parts + length) == 0)
		length++;
	return length;
}

static void
pack_runs(struct qnn_builder *builder, const struct part *parts, size_t count,
	  struct qnn_sweep *sweep)
{
	struct qnn_term *terms = qnn_builder_alloc(builder, count, sizeof(*terms));
	struct qnn_term_run *runs = qnn_graph_alloc(builder->graph, count, sizeof(*runs));

	if (qnn_builder_failed(builder))
		return;
	for (size_t i = 0; i < count; i++)
		terms[i] = parts[i].member->term;
	for (size_t i = 0; i < count; i += runs[sweep->nb_runs++].nb_terms)
		runs[sweep->nb_runs] = (struct qnn_term_run){
			.terms = terms + i,
			.nb_terms = run_length(parts + i, count - i),
			.first_target = parts[i].first_target,
			.nb_targets = parts[i].nb_targets,
			.has_high_bytes = parts[i].has_high_byte,
		};
	sweep->runs = qnn_graph_copy_in(builder->graph, builder->scratch.arena, runs,
					sweep->nb_runs, sizeof(*runs));
}

static uint8_t *
write_table(const struct qnn_sweep_plan *plan, const struct part *part, uint8_t *table)
{
	const struct qnn_sweep_member *member = part->member;
	const size_t width = member->tree->nb_targets,
		     chunk_size = sizeof(uint32_t) * QNN_CHUNK_SIZE;
	const uint32_t *values = plan->values + member->term.values +
				 (part->first_target - member->tree->first_target);

	for (size_t leaf = 0; leaf < member->nb_leaves; leaf++) {
		uint32_t value = values[leaf * width];

		if (leaf >= QNN_CHUNK_SIZE)
			value ^= values[(leaf - QNN_CHUNK_SIZE) * width];
		for (size_t byte = 0; byte < sizeof(value); byte++)
			table[leaf / QNN_CHUNK_SIZE * chunk_size + byte * QNN_CHUNK_SIZE +
			      leaf % QNN_CHUNK_SIZE] = value >> 8 * byte;
	}
	return table + count_chunks(member) * chunk_size;
}

static struct qnn_lookup_run
pack_lookup_run(const struct qnn_sweep_plan *plan, const struct part *parts, uint32_t count)
{
	struct qnn_builder *builder = plan->survey->builder;
	struct qnn_lookup *terms = qnn_builder_alloc(builder, count, sizeof(*terms));
	struct qnn_lookup_run run = {
		.terms = terms, .nb_terms = count, .target = parts->first_target};
	size_t nb_chunks = 0;
	uint8_t *table;

	for (uint32_t i = 0; i < count; i++)
		nb_chunks += count_chunks(parts[i].member);
	run.tables = table =
		qnn_builder_alloc(builder, nb_chunks, sizeof(uint32_t) * QNN_CHUNK_SIZE);
	for (uint32_t i = 0; i < count && table != NULL; i++) {
		terms[i] = (struct qnn_lookup){parts[i].member->term.slot,
					       count_chunks(parts[i].member)};
		table = write_table(plan, &parts[i], table);
	}
	return run;
}

static void
pack_lookups(const struct qnn_sweep_plan *plan, const struct part *parts, size_t count,
	     struct qnn_sweep *sweep)
{
	struct qnn_builder *builder = plan->survey->builder;
	struct qnn_lookup_run *runs = qnn_graph_alloc(builder->graph, count, sizeof(*runs));

	for (size_t i = 0; i < count && runs != NULL; i += runs[sweep->nb_lookups++].nb_terms)
		runs[sweep->nb_lookups] =
			pack_lookup_run(plan, parts + i,
					run_length(parts + i, QNN_MIN(count - i, QNN_MAX_LOOKUPS)));
	sweep->lookups = qnn_graph_copy_in(builder->graph, builder->scratch.arena, runs,
					   sweep->nb_lookups, sizeof(*runs));
}

struct part_list {
	struct part *parts;
	size_t count;
};

static void
add_part(struct qnn_graph *graph, struct part_list *list, struct part part)
{
	list->parts = qnn_graph_grow(graph, list->parts, list->count, sizeof(part));
	if (graph->status == 0)
		list->parts[list->count++] = part;
}

void
qnn_sweep_pack_terms(const struct qnn_sweep_plan *plan, bool may_look_up, struct qnn_sweep *sweep)
{
	struct qnn_builder *builder = plan->survey->builder;
	struct part_list plain = {0}, looked_up = {0};

	for (uint32_t i = 0; i < plan->nb_members; i++) {
		const struct qnn_sweep_member *member = &plan->members[i];
		const struct qnn_tree *tree = member->tree;

		if (!may_look_up || !is_looked_up(plan, member)) {
			add_part(builder->graph, &plain,
				 (struct part){member, tree->first_target, tree->nb_targets,
					       member->nb_leaves > QNN_SWEEP_MAX_LEAVES});
			continue;
		}
		for (uint32_t t = 0; t < tree->nb_targets; t++)
			add_part(builder->graph, &looked_up,
				 (struct part){member, tree->first_target + t, 1, false});
	}
	if (plain.count > 0) {
		sweep->values =
			qnn_graph_copy_in(builder->graph, builder->scratch.arena, plan->values,
					  plan->nb_values, sizeof(*plan->values));
		qsort(plain.parts, plain.count, sizeof(struct part), compare_parts);
		pack_runs(builder, plain.parts, plain.count, sweep);
	}
	if (looked_up.count > 0) {
		qsort(looked_up.parts, looked_up.count, sizeof(struct part), compare_parts);
		pack_lookups(plan, looked_up.parts, looked_up.count, sweep);
	}
}
