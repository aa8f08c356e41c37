/* The sums of private variables times the L, A and B keys, for all partitions in one pass.
 *
 * A bit variable costs one addition: its point goes to the bucket named by its values in all the
 * partitions. Field variables, the tail, go through an MSM for each partition. Where the last
 * copies of a segment are all alike, as in a padded partition, their points are added up first,
 * place by place, and then serve as those of one copy. */
#include "groth16/cuda/batch.cuh"

#include "groth16/cuda/convert.cuh"

/* Variables [begin, end) of a segment, numbered through its copies, and the key points for them. */
struct Chunk {
    CardSegment segment;
    CardLanes lanes;
    kiln_density density; /* no bits where every variable has a point */
    uint32_t begin, end, first_point;

    /* Whether variable v has a point, and which of the chunk's it is. */
    KILN_INLINE bool point_of(uint32_t v, uint32_t *point) const
    {
        v += segment.first_aux;
        *point = v - first_point;
        if (!density.bits) return true;
        uint64_t word = density.bits[v / 64], bit = UINT64_C(1) << (v % 64);
        *point = density.ranks[v / 64] + (uint32_t)__popcll(word & (bit - 1)) - first_point;
        return word & bit;
    }
};

/* Lists one entry for each variable of the chunk. */
__global__ static void patterns_kernel(Pairs list, uint32_t nowhere, Chunk chunk)
{
    const CardLanes &lanes = chunk.lanes;
    FOR_EACH (i, chunk.end - chunk.begin) {
        uint32_t v = chunk.begin + (uint32_t)i, pattern = 0;
        kiln_wire wire = chunk.segment.aux_wires[v % chunk.segment.n_aux];
        if (chunk.point_of(v, &list.values[i]) && !KILN_WIRE_IS_FIELD(wire))
            pattern = lanes.pattern(KILN_WIRE_SLOT(wire), lanes.lane_of(v / chunk.segment.n_aux, 0),
                                    lanes.n_partitions);
        list.keys[i] = pattern ? pattern : nowhere;
    }
}

/* Likewise, by the variable's place in the template. */
__global__ static void places_kernel(Pairs list, uint32_t nowhere, Chunk chunk)
{
    FOR_EACH (i, chunk.end - chunk.begin) {
        uint32_t v = chunk.begin + (uint32_t)i;
        list.keys[i] = chunk.point_of(v, &list.values[i]) ? v % chunk.segment.n_aux : nowhere;
    }
}

/* Lists a scalar for each partition of each field variable, from the segment's `first` on. */
__global__ static void tails_kernel(DigitList list, Chunk chunk, uint32_t first)
{
    const CardSegment &segment = chunk.segment;
    const CardLanes &lanes = chunk.lanes;
    FOR_EACH (i, list.n_scalars) {
        uint32_t partition = (uint32_t)i % lanes.n_partitions;
        uint32_t f = first + (uint32_t)i / lanes.n_partitions, point;
        uint32_t copy = f / segment.n_fields, place = segment.fields[f % segment.n_fields];
        Fr scalar = {};
        if (chunk.point_of(copy * segment.n_aux + place, &point)) {
            uint32_t slot = KILN_WIRE_SLOT(segment.aux_wires[place]);
            scalar = to_plain(lanes.field(slot, lanes.lane_of(copy, partition)));
        }
        list_digits(list, i, scalar, point, partition);
    }
}

/* Adds a chunk whose copies the card holds. */
static kiln_status add_values(Batch *batch, const VariablePass &pass, uint32_t s, Chunk chunk,
                              const void *bases)
{
    Device *dev = &batch->card->dev;
    chunk.lanes = batch->key->lanes[s];
    uint32_t f = circuit_fields_before(batch->key->circuit, s, chunk.begin);
    uint32_t f_end = circuit_fields_before(batch->key->circuit, s, chunk.end);
    uint32_t n_variables = chunk.end - chunk.begin;
    if (f_end - f < n_variables) {
        launch(dev, patterns_kernel, n_variables, pass.entries.pairs[0], pass.patterns.count(),
               chunk);
        KILN_TRY(batch_add(batch, &batch->times->bit_sums_s, pass.patterns,
                           entries_sort(dev, pass.patterns, pass.entries, n_variables), bases));
    }
    uint32_t n = chunk.lanes.n_partitions, most = pass.entries.capacity / pass.windows.count / n;
    for (; f < f_end; f += most) {
        uint32_t n_scalars = (uint32_t)kiln_min(f_end - f, most) * n;
        DigitList list = {pass.windows, pass.entries.pairs[0], n_scalars, pass.tails.count()};
        launch(dev, tails_kernel, n_scalars, list, chunk, f);
        KILN_TRY(batch_add(
            batch, &batch->times->tail_msm_s, pass.tails,
            entries_sort(dev, pass.tails, pass.entries, n_scalars * pass.windows.count), bases));
    }
    return KILN_OK;
}

/* The longest chunk from `begin`, up to `end`, whose points are in one slab. *bases is null if it
 * has none. */
static kiln_status next_chunk(Batch *batch, Chunk *chunk, const void **bases, kiln_query query,
                              uint32_t s, uint32_t begin, uint32_t end)
{
    const CardCircuit &circuit = batch->key->circuit;
    const CardSegment &segment = circuit.segments[s];
    const bool all = query == KILN_QUERY_L, in_a = query == KILN_QUERY_A;
    auto points_before = [&](uint32_t v) {
        v += segment.first_aux;
        return all ? v : kiln_density_rank(in_a ? &circuit.host->a_aux : &circuit.host->b_aux, v);
    };
    uint32_t first = points_before(begin);
    end = (uint32_t)kiln_min(end, (uint64_t)begin + batch->key->chunk);
    *bases = nullptr;
    if (points_before(end) > first) {
        const Slab &slab = source_slab(batch->key->source, query, first);
        const uint64_t most = (uint64_t)batch->key->chunk * KILN_G1_BYTES /
                              kiln_affine_bytes(kiln_query_group(query));
        for (uint32_t fits = begin; fits < end;) {
            uint32_t middle = end - (end - fits) / 2;
            if (points_before(middle) <= kiln_min(slab.first + slab.n, first + most))
                fits = middle;
            else
                end = middle - 1;
        }
        KILN_TRY(batch_points(batch, bases, query, first, points_before(end) - first));
    }
    *chunk = {segment, {},  all ? kiln_density{} : in_a ? circuit.a_aux : circuit.b_aux,
              begin,   end, first};
    return KILN_OK;
}

static kiln_status sum_repeats(Batch *batch, const VariablePass &pass, uint32_t s, uint32_t copy)
{
    Device *dev = &batch->card->dev;
    const CardSegment &segment = batch->key->circuit.segments[s];
    const uint32_t begin = copy * segment.n_aux, end = segment.n_copies * segment.n_aux;
    Chunk chunk = {};
    buckets_clear(dev, pass.repeats);
    for (uint32_t v = begin; v < end; v = chunk.end) {
        const void *bases;
        KILN_TRY(next_chunk(batch, &chunk, &bases, pass.query, s, v, end));
        if (!bases) continue;
        launch(dev, places_kernel, chunk.end - v, pass.entries.pairs[0], pass.repeats.count(),
               chunk);
        KILN_TRY(batch_add(batch, &batch->times->tail_msm_s, pass.repeats,
                           entries_sort(dev, pass.repeats, pass.entries, chunk.end - v), bases));
    }
    points_to_affine(dev, pass.repeats.group, pass.merged, pass.repeats.points, segment.n_aux);
    KILN_TRY(batch_hold_copy(batch, s, copy));
    chunk = {segment, {}, {}, begin, begin + segment.n_aux, segment.first_aux + begin};
    return add_values(batch, pass, s, chunk, pass.merged);
}

static kiln_status sum_segment(Batch *batch, const VariablePass &pass, uint32_t s)
{
    const CardSegment &segment = batch->key->circuit.segments[s];
    const uint32_t repeat = batch_first_repeat(batch, s);
    const uint32_t n_distinct = repeat + 1 < segment.n_copies ? repeat : segment.n_copies;
    Chunk chunk = {};
    for (uint32_t v = 0; v < n_distinct * segment.n_aux; v = chunk.end) {
        KILN_TRY(batch_hold_copy(batch, s, v / segment.n_aux));
        uint32_t end =
            (uint32_t)kiln_min(batch->key->lanes[s].end_copy, n_distinct) * segment.n_aux;
        const void *bases;
        KILN_TRY(next_chunk(batch, &chunk, &bases, pass.query, s, v, end));
        if (bases) KILN_TRY(add_values(batch, pass, s, chunk, bases));
    }
    bool repeats = n_distinct < segment.n_copies && segment.n_aux > 0;
    return repeats ? sum_repeats(batch, pass, s, repeat) : KILN_OK;
}

kiln_status batch_sum_variables(Batch *batch, const VariablePass &pass)
{
    Device *dev = &batch->card->dev;
    buckets_clear(dev, pass.patterns);
    buckets_clear(dev, pass.tails);
    KILN_TRY(batch_step(batch, &batch->times->tail_msm_s));
    for (uint32_t s = 0; s < batch->key->circuit.host->n_segments; s++)
        KILN_TRY(sum_segment(batch, pass, s));
    auto &reduced = batch->key->results->query[pass.query];
    buckets_reduce(dev, reduced.bits, pass.patterns);
    buckets_reduce(dev, reduced.msms, pass.tails);
    return batch_step(batch, &batch->times->tail_msm_s);
}
