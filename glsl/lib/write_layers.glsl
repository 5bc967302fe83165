// The outputs of a shader that fills a G-buffer. Where nothing is hit, all stay 0.
out float depth;
out vec4 normal_roughness;
out vec4 albedo_metalness;
out vec4 emission;
