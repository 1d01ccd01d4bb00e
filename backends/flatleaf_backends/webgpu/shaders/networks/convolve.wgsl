// A convolution or matrix product, tiled in workgroup memory. A workgroup makes 64 channels of 64
// pixels, each invocation four of four, and takes in 16 input values of each pixel at a time.
//
// A quantised one has its input's unit in `options.x`, and a gain for each output after the biases.

var<workgroup> inputs: array<vec4f, 256>;   // 4 groups by 64 pixels
var<workgroup> factors: array<vec4f, 256>;  // 16 values by 16 groups of output channels

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let lane = i32(local);
    let in_groups = groups(op.in_channels);
    let out_groups = groups(op.out_channels);
    let depth = op.kernel.x * op.kernel.y * in_groups;
    let across = (out_groups + 15) / 16;
    let first_pixel = workgroup_number(id) / across * 64;
    let column = lane % 16;
    let row = lane / 16;
    let group = workgroup_number(id) % across * 16 + column;

    // What this invocation fetches for the others.
    let place = locate(min(first_pixel + lane / 4, op.pixels - 1));
    let within = extent(op.in_grid, place.picture);
    var sums = mat4x4f();
    for (var done = 0; done < depth; done += 4) {
        let index = done + lane % 4;
        let pixel = under(within, place.at, index / in_groups);
        var fetched = vec4f();
        if index < depth && pixel >= 0 {
            fetched = vec4f(source[pixel * in_groups + index % in_groups]);
            if op.options.x != 0 {
                fetched = round(fetched / op.options.x);
            }
        }
        inputs[lane % 4 * 64 + lane / 4] = fetched;
        let value = min(4 * done + row, 4 * depth - 1);
        factors[lane] = weight(value * out_groups + min(group, out_groups - 1));
        workgroupBarrier();
        sums += product(0, row, column) + product(1, row, column)
            + product(2, row, column) + product(3, row, column);
        workgroupBarrier();
    }

    var gain = vec4f(1);
    if op.options.x != 0 && group < out_groups {
        gain = bias(out_groups + group);
    }
    for (var pixel = first_pixel + 4 * row; pixel < first_pixel + 4 * row + 4; pixel++) {
        if pixel < op.pixels && group < out_groups {
            let sum = (sums[0] + bias(group)) * gain;
            output[pixel * out_groups + group] = finished(sum, pixel, group);
        }
        sums = mat4x4f(sums[1], sums[2], sums[3], sums[0]);
    }
}

fn product(part: i32, row: i32, column: i32) -> mat4x4f {
    let f = 64 * part + column;
    let i = 64 * part + 4 * row;
    return mat4x4f(factors[f], factors[f + 16], factors[f + 32], factors[f + 48])
        * mat4x4f(inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]);
}
