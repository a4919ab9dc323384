# Linux for grading on macOS and Windows; compose.yaml runs it. The image holds labkit and no solution.
FROM python:3.15-slim
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/*
COPY . /opt/labkit
RUN pip install --no-cache-dir --constraint /opt/labkit/constraints.txt /opt/labkit && python -c "import matplotlib.pyplot"
WORKDIR /course
ENTRYPOINT ["labkit"]
