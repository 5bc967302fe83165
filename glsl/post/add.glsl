vec4 pixel(vec4 image, vec4 change) { return image + change; }
