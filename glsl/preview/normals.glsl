vec4 pixel(vec4 normal) {
    bool drawn = dot(normal.xyz, normal.xyz) > 0.01;
    return vec4(drawn ? normal.xyz * 0.5 + 0.5 : vec3(0.08), 1);
}
