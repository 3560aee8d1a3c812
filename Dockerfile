# Nothing here is native code, so one build serves every architecture.
FROM --platform=$BUILDPLATFORM docker.io/library/node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts \
 && rm -r dist/hack dist/.tsbuildinfo \
 && find dist node_modules -type f \( -name '*.d.ts' -o -name '*.d.cts' -o -name '*.map' \) -delete \
 && mkdir -p image/bin \
 && mv package.json LICENSE config dist node_modules image/ \
 && ln -s ../dist/cli/main.js image/bin/capo-ts

FROM docker.io/library/node:24-slim
COPY --from=build /src/image /app
ENV PATH=/app/bin:$PATH
USER 65532:65532
# config/manager/deployment.yaml has the same V8 flags, and explains them.
ENTRYPOINT ["node", "--optimize-for-size", "--heap-growing-percent=30", "--no-opt", "--no-maglev-inlining", "--no-sparkplug", "--invocation-count-for-maglev=2000", "/app/bin/capo-ts"]
CMD ["run"]
