// Resize linearly. `data` holds where in the input each column lies, and then each row.
//
// It rounds as OpenCV does, since one grey level can move a line's edge and so change a word.

fn pixel(at: vec2i) -> vec3f {
    let position = vec2f(data[at.x], data[output_size().x + at.y]);
    let corner = vec2i(floor(position));
    let weight = vec2i(round(2048 * (position - floor(position))));
    let above = (2048 - weight.y) * across(corner, weight.x);
    let below = weight.y * across(corner + vec2i(0, 1), weight.x);
    return vec3f((above / 65536 + below / 65536 + 2) / 4);
}

fn across(at: vec2i, weight: i32) -> vec3i {
    return ((2048 - weight) * vec3i(first(at)) + weight * vec3i(first(at + vec2i(1, 0)))) / 16;
}
